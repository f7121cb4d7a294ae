//! The shipped games, beyond their scenes' own expectations.

use crate::support::*;

#[test]
fn the_ecosystem_neither_dies_out_nor_explodes_on_eight_seeds() {
    let scene = std::fs::read_to_string(format!("{ROOT}/examples/scenes/ecosystem.ron")).unwrap();
    let folder = Folder::with(&[]);
    for seed in 1..=8 {
        folder.write(&format!("scenes/seed_{seed}.ron"), scene.replace("dt:", &format!("seed: {seed}, dt:")));
    }
    let ran = folder.moonsteer("test scenes");
    assert!(ran.code == 0 && ran.out.contains("8 passed"), "{}{}", ran.out, ran.err);
}

#[test]
fn each_game_resumes_from_a_save_as_if_unbroken() {
    let folder = Folder::with(&[]);
    for (game, steps) in [("melee", 1900), ("ecosystem", 900), ("horde", 700)] {
        folder.moonsteer(&format!("run {game} --json --steps {steps} --save half")).json();
        let resumed = folder.moonsteer(&format!("run {game} --json --steps 300 --resume half --threads 3"));
        let whole = folder.moonsteer(&format!("run {game} --json --steps {}", steps + 300));
        assert_eq!(resumed.hash(), whole.hash(), "{game}");
    }
}
