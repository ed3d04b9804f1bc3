//! Coldflame.
