// Package bench holds the tests that pass dynpb's messages to and from other
// libraries. The benchmarks against other libraries and programs are in cmd.
//
// It is a module of its own, so that dynpb's users do not depend on those libraries.
package bench
