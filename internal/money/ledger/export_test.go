package ledger

// SumUp lets a test that writes entries by itself store their spans.
var SumUp = sumUp
