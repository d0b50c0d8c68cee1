//! Predicts what will go wrong with a plan, and names the cause.
