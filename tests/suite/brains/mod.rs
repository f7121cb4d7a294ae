//! What a brain can say: states, scores, claims, and what agents share.

mod claims;
mod cooperation;
mod outcomes;
mod patches;
mod places;
mod powers;
mod scores;
mod spots;
mod states;
mod steering_seldom;
mod sub_brains;
