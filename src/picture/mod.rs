//! A run drawn from above, with no browser: a PNG with whole trails, or an animated GIF.

mod backdrop;
mod canvas;
mod fixtures;
mod moment;
mod palette;
mod recording;

pub(crate) use recording::Picture;
