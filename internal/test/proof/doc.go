// Package proof holds the tests that judge package dynamic from outside, through
// its public API: against Java, against an independent model, and by fuzzing.
package proof
