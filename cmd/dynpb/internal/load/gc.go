package load

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// delayFirstGC lets the heap grow to 12 MB, not 4, before it is first collected. Compiling
// a schema fills it with what stays in use, and to look for garbage there would take a
// quarter of a short run's time.
var delayFirstGC = sync.OnceFunc(func() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(300)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
})
