// Package strs holds the work on strings that any package may need: quoting,
// suggestions for a misspelt name, the names of fields and well-known types, numbers
// for people, and views without a copy.
package strs
