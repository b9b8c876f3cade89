//! Seeded runs, replay and sampling of Brahms models.
pub mod strategy;
