//! A search's aim against each value that it varied.

use plotters::coord::Shift;
use plotters::prelude::{
    BitMapBackend, ChartBuilder, Circle, Color, DrawingArea, IntoDrawingArea, IntoFont, LineSeries, RGBColor,
    TextStyle,
};
use tiny_skia::Pixmap;

use super::lettering::load_font;
use super::palette::{BACKGROUND, GUIDE, SOLID, channels};
use crate::scene::COLOURS;
use crate::tuning::{Candidate, Dial};

/// Each dial, and the key, has this many pixels.
const PANEL: (u32, u32) = (420, 280);
const KEY: u32 = 30;

pub(crate) struct DialPlot<'a> {
    pub label: &'a str,
    pub dials: &'a [Dial],
    pub tried: &'a [Candidate],
    pub best: &'a [f64],
    /// Each dial has the best candidate, with that dial alone moved across its range.
    pub sweeps: &'a [Vec<Candidate>],
}

fn colour(packed: u32) -> RGBColor {
    let [red, green, blue] = channels(packed);
    RGBColor(red, green, blue)
}

fn text(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&RGBColor(215, 220, 230))
}

impl DialPlot<'_> {
    /// Returns a PNG. All panels share one scale, so a flat line is a value that does not matter.
    pub fn encode(&self) -> anyhow::Result<Vec<u8>> {
        load_font()?;
        let columns = self.dials.len().clamp(2, 3);
        let rows = self.dials.len().div_ceil(columns);
        let size = (PANEL.0 * columns as u32, PANEL.1 * rows as u32 + KEY);
        let mut pixels = vec![0; (size.0 * size.1 * 3) as usize];
        {
            let whole = BitMapBackend::with_buffer(&mut pixels, size).into_drawing_area();
            whole.fill(&colour(BACKGROUND))?;
            let (key, panels) = whole.split_vertically(KEY);
            let words = "Dots: candidates, red if they fell short of an expectation. Line: the best, with this value alone changed.";
            key.draw_text(words, &text(16), (12, 8))?;
            for (index, panel) in panels
                .split_evenly((rows, columns.min(self.dials.len())))
                .iter()
                .take(self.dials.len())
                .enumerate()
            {
                self.draw_panel(index, panel)?;
            }
        }
        let mut pixmap =
            Pixmap::new(size.0, size.1).ok_or_else(|| anyhow::anyhow!("it is too large to draw"))?;
        for (to, from) in pixmap.data_mut().chunks_mut(4).zip(pixels.chunks(3)) {
            to.copy_from_slice(&[from[0], from[1], from[2], 255]);
        }
        Ok(pixmap.encode_png()?)
    }

    fn scale(&self) -> std::ops::Range<f64> {
        let figures = self
            .tried
            .iter()
            .chain(self.sweeps.iter().flatten())
            .filter_map(|it| Some(it.score.figure()?.mean));
        let (low, high) = figures.fold((f64::MAX, f64::MIN), |(low, high), it| (low.min(it), high.max(it)));
        let (low, high) = if low <= high { (low.max(-1e30), high.min(1e30)) } else { (0.0, 0.0) };
        let margin = ((high - low) / 20.0).max(1e-3 * high.abs()).max(1e-9);
        low - margin..high + margin
    }

    fn draw_panel(&self, index: usize, panel: &DrawingArea<BitMapBackend, Shift>) -> anyhow::Result<()> {
        let (dial, scale) = (&self.dials[index], self.scale());
        let mut chart = ChartBuilder::on(panel)
            .margin(10)
            .x_label_area_size(44)
            .y_label_area_size(62)
            .build_cartesian_2d(dial.low..dial.high, scale.clone())?;
        let mut grid = chart.configure_mesh();
        grid.x_desc(format!("{} = {}", dial.path, self.best[index]))
            .y_desc(self.label)
            .x_labels(6)
            .y_labels(6);
        grid.max_light_lines(0).bold_line_style(colour(SOLID).mix(0.4)).axis_style(colour(GUIDE));
        grid.label_style(text(14)).axis_desc_style(text(16)).draw()?;
        let point = |it: &Candidate| Some((it.values[index], it.score.figure()?.mean));
        chart.draw_series(self.tried.iter().filter_map(|candidate| {
            let shade = colour(if candidate.score.meets_expectations() { COLOURS[1] } else { COLOURS[2] });
            Some(Circle::new(point(candidate)?, 2, shade.mix(0.5).filled()))
        }))?;
        let line = colour(COLOURS[0]);
        chart.draw_series(LineSeries::new(
            self.sweeps[index].iter().filter_map(point),
            line.stroke_width(2),
        ))?;
        chart.draw_series(LineSeries::new(
            [scale.start, scale.end].map(|end| (self.best[index], end)),
            line.mix(0.5),
        ))?;
        Ok(())
    }
}
