//! A benchmarking engine with statistics and reports, independent of any language.
