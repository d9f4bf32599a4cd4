// Package inspect answers the questions that people bring to unfamiliar data: what it
// is ([Guess]), what is in it ([Show], [Walk], [Stats]), why it is so big ([Sizes]), what
// is wrong with it ([Check]), what has changed ([Diff], [DiffStreams]) and what a new
// schema would do to it ([Against]).
// [Raw] reads bytes that have no schema, and [Infer] writes one for them. For people who
// write messages, [Example] gives one to start from, and [JSONSchema] describes a type.
//
// The paths that the package gives can be used as fields in package dynamic.
// Nothing panics, every error is a *dynamic.Error, and all functions are safe
// for concurrent use.
package inspect
