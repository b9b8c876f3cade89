//! Brahms models as Promela, RON, PRISM, DOT and HTML timelines.
