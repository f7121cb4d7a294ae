//! A run drawn from above or from the side, with no browser: a PNG with whole trails, or an animated GIF. And a search, plotted.

mod backdrop;
mod canvas;
mod dials;
mod filming;
mod fixtures;
mod lettering;
mod moment;
mod palette;
mod side;

pub(crate) use dials::DialPlot;
pub(crate) use filming::{Framing, Picture};
