// An area cannot be part of itself, however indirectly.
// rejected: Wing
area Wing instanceof Building partof Hall {}
area Hall instanceof Building partof Wing {}
