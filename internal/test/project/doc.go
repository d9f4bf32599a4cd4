// Package project has no code. Its tests hold the repository as a whole to its
// promises: the direction of imports, the exported API, and the Go in the manual.
package project
