package limits

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/schema"
)

const (
	memoryCap = 1_000_000_000
	childFlag = "DYNPB_CAPPED"
)

// child builds these tests again without the race detector, which multiplies
// both memory and time, and returns the program's path.
var child func() (string, error)

func TestMain(m *testing.M) {
	if os.Getenv(childFlag) != "" {
		must(0, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memoryCap, Max: memoryCap}))
		m.Run()
		return
	}
	dir := must(os.MkdirTemp("", "limits"))
	defer func() { must(0, os.RemoveAll(dir)) }()
	child = sync.OnceValues(func() (string, error) {
		path := filepath.Join(dir, "limits.test")
		if out, err := exec.Command("go", "test", "-c", "-vet=off", "-race=false", "-o", path, ".").CombinedOutput(); err != nil {
			return "", fmt.Errorf("%w\n%s", err, out)
		}
		return path, nil
	})
	m.Run()
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// capped runs each case in a process of its own, under the memory cap.
func capped(t *testing.T, cases map[string]func(*testing.T)) {
	if testing.Short() || strconv.IntSize < 64 {
		t.Skip("needs large inputs and a 64-bit address space")
	}
	for name, run := range cases {
		t.Run(name, func(t *testing.T) {
			if os.Getenv(childFlag) != "" {
				run(t)
				if peak := peakMemory(); peak > memoryCap {
					t.Errorf("the process took %d bytes", peak)
				}
				return
			}
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
			cmd := exec.CommandContext(ctx, must(child()), "-test.v", "-test.run", pattern)
			cmd.Env = append(os.Environ(), childFlag+"=1")
			out, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
				t.Fatalf("%v\n%.2000s", err, out)
			}
			for _, line := range regexp.MustCompile(`took .*`).FindAll(out, -1) {
				t.Logf("%s", line)
			}
		})
	}
}

// peakMemory backs up the cap, which the kernel applies only to later mappings
// when the Go runtime commits memory that it had reserved.
func peakMemory() int {
	kilobytes := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))[1]
	return must(strconv.Atoi(string(kilobytes))) << 10
}

// measure runs f and returns its processor time, which other work on the machine
// does not add to, and how many bytes it allocated.
func measure(f func()) (took time.Duration, allocated int) {
	spent := func() (time.Duration, int) {
		var usage syscall.Rusage
		var memory runtime.MemStats
		must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		runtime.ReadMemStats(&memory)
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), int(memory.TotalAlloc)
	}
	resolver() // loading the schemas is no part of any case
	runtime.GC()
	startTime, startBytes := spent()
	f()
	endTime, endBytes := spent()
	return endTime - startTime, endBytes - startBytes
}

// within holds f to a limit of processor time, and returns how many bytes it allocated.
func within(t *testing.T, limit time.Duration, f func()) (allocated int) {
	t.Helper()
	took, allocated := measure(f)
	t.Logf("took %v of %v and allocated %d bytes", took.Round(time.Millisecond), limit.Round(time.Millisecond), allocated)
	if took > limit {
		t.Error("that is too long")
	}
	return allocated
}

// zeros returns n bytes that take no memory, since they cannot be written.
func zeros(n int64) []byte {
	return must(syscall.Mmap(-1, 0, int(n), syscall.PROT_READ, syscall.MAP_PRIVATE|syscall.MAP_ANON))
}

var resolver = sync.OnceValue(func() *dynamic.Resolver {
	return dynamic.NewResolver(must(schema.Load(context.Background(), filepath.Join("..", "testdata"))).Files()...)
})

func named(name string) *dynamic.Type { return must(resolver().Type("proof.edition." + name)) }
