use glam::Vec3;

/// The same as the page's.
pub(super) const COLOURS: [u32; 8] =
    [0xf2b85c, 0x6cc5f0, 0xf0766e, 0x8ed68a, 0xc69bf2, 0xf29bcb, 0x63d6c4, 0xd9dd72];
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
    pub fn new() -> Self {
        let vector = |colour| Vec3::from(channels(colour).map(f32::from));
        let shades = |colour| {
            (0..16u8).map(move |shade| vector(BACKGROUND).lerp(vector(colour), f32::from(shade) / 15.0))
        };
        let all: Vec<_> = COLOURS.into_iter().chain([SOLID, GUIDE]).flat_map(shades).collect();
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
