//! Kiwi's built-in methods and standard packages.
