//! A simulator and model checker for Brahms.
