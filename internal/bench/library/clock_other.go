//go:build !unix

package library

import "time"

var start = time.Now()

// clock gives the wall clock, since processor time is too coarse here.
func clock() time.Duration { return time.Since(start) }
