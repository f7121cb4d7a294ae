use std::io::Write;

use clap::Args;

use super::options::Packs;
use super::talk::Verdict;
use crate::pack::Limits;
use crate::program::Param;

#[derive(Args)]
pub(super) struct List {
    #[command(flatten)]
    packs: Packs,
}

/// A pack's text must not reach the terminal as commands.
fn line(out: &mut impl Write, text: String) -> std::io::Result<()> {
    writeln!(out, "{}", text.replace(char::is_control, " ").trim_end())
}

fn write_params(out: &mut impl Write, params: &[Param]) -> std::io::Result<()> {
    params.iter().try_for_each(|Param { name, value, min, max, doc, .. }| {
        let range = match (min.is_finite(), max.is_finite()) {
            (true, true) => format!("{min} to {max}"),
            (true, false) => format!("{min} or more"),
            (false, true) => format!("up to {max}"),
            (false, false) => String::new(),
        };
        line(out, format!("      {:<24} {range:<14} {doc}", format!("{name} = {value}")))
    })
}

/// Says which packs have made a brain or a behaviour, unless it is just as it was built in.
fn write_files(out: &mut impl Write, files: &[String]) -> std::io::Result<()> {
    if files.iter().all(|name| name.starts_with("<built-in>")) {
        return Ok(());
    }
    line(out, format!("      from {}", files.join(", ")))
}

impl List {
    pub fn execute(self) -> Verdict {
        let packs = self.packs.or_nearby(None);
        let (simulation, out) = (packs.builder().build()?, &mut std::io::stdout().lock());
        let catalogue = simulation.catalogue();
        writeln!(out, "Recipes")?;
        for (name, recipe) in
            catalogue.recipes.iter().filter_map(|(name, recipe)| Some((name, recipe.as_ref()?)))
        {
            line(out, format!("  {name:<18} {}", recipe.doc))?;
            write_params(out, &recipe.params)?;
        }
        writeln!(out, "\nBrains")?;
        for (name, brain) in catalogue.brains.iter().filter_map(|(name, brain)| Some((name, brain.as_ref()?)))
        {
            let states: Vec<_> = brain.state_names().collect();
            line(out, format!("  {name:<18} {} States: {}.", brain.doc, states.join(", ")))?;
            write_files(out, &brain.files)?;
            write_params(out, &brain.params)?;
            for (state, inner) in
                brain.states.iter().filter_map(|it| Some((&it.name, it.sub_brain.as_ref()?)))
            {
                let qualified =
                    |param: &Param| Param { name: format!("{state}.{}", param.name), ..param.clone() };
                write_params(out, &inner.params.iter().map(qualified).collect::<Vec<_>>())?;
            }
        }
        writeln!(out, "\nBehaviours")?;
        for behaviour in &simulation.program().behaviours {
            line(
                out,
                format!(
                    "  {:<18} {}",
                    behaviour.name,
                    behaviour.script.as_deref().unwrap_or(if behaviour.is_spot {
                        "(a spot)"
                    } else {
                        "(moved by the game)"
                    })
                ),
            )?;
            write_files(out, &behaviour.files)?;
        }
        writeln!(out, "\nScenes")?;
        for source in packs.all_scenes() {
            let summary =
                source.read(&Limits::default()).map_or("(has errors)".into(), |scene| scene.summary());
            line(out, format!("  {:<18} {summary}", source.name()))?;
        }
        writeln!(out, "\nNot compiled, and what to change")?;
        let recipes = catalogue.recipes.iter();
        let recipes =
            recipes.filter_map(|(name, it)| Some((name, simulation.hindrance_to(&it.as_ref()?.desire)?)));
        let sites = simulation.program().sites.iter().enumerate();
        let sites = sites.filter_map(|(index, site)| Some((&site.key, simulation.hindrance_at(index)?)));
        for (name, hindrance) in recipes.chain(sites) {
            line(out, format!("  {name:<34} {hindrance}"))?;
        }
        Ok(true)
    }
}
