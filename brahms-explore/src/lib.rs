//! Exhaustive search of Brahms models: temporal logic, probabilities and games.
