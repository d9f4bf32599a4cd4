// Package limits tests that dynpb refuses what is past its limits quickly and in
// little memory, and that its cost below them is linear. It runs on Linux, where
// a process can cap its own memory.
package limits
