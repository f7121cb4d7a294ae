//! A run drawn from above, with no browser: a PNG with whole trails, or an animated GIF. And a search, plotted.

mod backdrop;
mod canvas;
mod dials;
mod fixtures;
mod moment;
mod palette;
mod recording;

pub(crate) use dials::DialPlot;
pub(crate) use recording::Picture;
