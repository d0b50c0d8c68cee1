//! What the page shows and edits, kept here so that the page only renders.
