use std::collections::BTreeSet;

use glam::Vec3;

use crate::scene::COLOURS;

pub(super) const BACKGROUND: u32 = 0x12151c;
pub(super) const SOLID: u32 = 0x4a5368;
pub(super) const GUIDE: u32 = 0x7f8ba6;
pub(super) const GATE: u32 = COLOURS[6];
pub(super) const LINK: u32 = COLOURS[4];
/// Regions are coloured by their cost.
pub(super) const CHEAP: u32 = COLOURS[7];
pub(super) const COSTLY: u32 = COLOURS[3];
pub(super) const FORBIDDEN: u32 = COLOURS[2];

pub(super) fn channels(colour: u32) -> [u8; 3] {
    [(colour >> 16) as u8, (colour >> 8) as u8, colour as u8]
}

/// Everything drawn is one of a few colours faded into the background, so one palette serves.
pub(super) struct Palette {
    pub colours: Vec<u8>,
    /// The index is made of the top five bits of each channel.
    nearest: Vec<u8>,
}

impl Palette {
    /// The agents have these `looks`, which share what room is left.
    pub fn new(looks: impl Iterator<Item = u32>) -> Self {
        let vector = |colour| Vec3::from(channels(colour).map(f32::from));
        let shades = |colour, count: usize| {
            (0..count).map(move |shade| {
                vector(colour).lerp(vector(BACKGROUND), shade as f32 / (count.max(2) - 1) as f32)
            })
        };
        let mut all: Vec<_> =
            COLOURS.into_iter().chain([SOLID, GUIDE]).flat_map(|it| shades(it, 16)).collect();
        let (looks, room) = (BTreeSet::from_iter(looks.filter(|it| !COLOURS.contains(it))), 256 - all.len());
        all.extend(looks.iter().flat_map(|&it| shades(it, (room / looks.len()).clamp(1, 16))).take(room));
        let nearest = (0..1u16 << 15).map(|key| {
            let colour = Vec3::from([10, 5, 0].map(|shift| f32::from((key >> shift) & 31) * 8.0 + 3.5));
            (0..all.len()).min_by_key(|&at| all[at].distance_squared(colour) as u32).unwrap_or_default() as u8
        });
        Self {
            nearest: nearest.collect(),
            colours: all.iter().flat_map(|colour| colour.to_array().map(|channel| channel as u8)).collect(),
        }
    }

    pub fn nearest(&self, colour: [u8; 3]) -> u8 {
        self.nearest[colour.iter().fold(0, |key, &channel| key << 5 | usize::from(channel >> 3))]
    }
}
