// Package strs holds the work on strings that any package may need: quoting,
// suggestions for a misspelt name, numbers for people, and views without a copy.
package strs
