//! Seeded runs, replay and sampling of Brahms models.
