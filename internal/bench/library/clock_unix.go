//go:build unix

package library

import (
	"syscall"
	"time"
)

// clock gives the processor time that the process has used, the collector's included.
// Other programs on the machine disturb it less than they do the wall clock.
func clock() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
