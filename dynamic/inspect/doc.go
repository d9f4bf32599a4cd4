// Package inspect answers the questions that people bring to an unfamiliar
// message: what it is ([Guess]), what is in it ([Show], [Walk]), why it is so
// big ([Sizes]), what is wrong with it ([Check]) and what has changed ([Diff]).
// [Raw] reads bytes that have no schema, and [Infer] writes one for them.
//
// The paths that the package gives can be used as fields in package dynamic.
// Nothing panics, every error is a *dynamic.Error, and all functions are safe
// for concurrent use.
package inspect
