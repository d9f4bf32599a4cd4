package diff_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/dynamic/inspect"
	"github.com/dynpb/dynpb/internal/test/proof/inline"
)

// Elements with many values are paired by a sample of those, which must be the same sample in every process.
func TestEveryRunFindsTheSameChanges(t *testing.T) {
	const asChild = "DYNPB_TEST_PRINT_DIFF"
	if os.Getenv(asChild) != "" {
		printDiffOfRemoteElements(t)
		return
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	outputs := map[string]bool{}
	for range 4 {
		child := exec.CommandContext(t.Context(), program, "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), asChild+"=1")
		out, err := child.Output()
		if err != nil || !strings.Contains(string(out), "items[") {
			t.Fatalf("%v: %s", err, out)
		}
		outputs[string(out)] = true
	}
	if len(outputs) > 1 {
		t.Errorf("four runs gave %d different answers", len(outputs))
	}
}

func printDiffOfRemoteElements(t *testing.T) {
	typ := inline.Type(t, `message M { repeated M items = 1; repeated string words = 2; }`)
	random := rand.New(rand.NewPCG(1, 2))
	items := func(count int) (text string) {
		for range count {
			text += "items {"
			for range 100 {
				text += fmt.Sprintf(` words: "%d"`, random.IntN(300))
			}
			text += "}"
		}
		return text
	}
	changes, err := inspect.Diff(inline.Text(t, typ, items(5)), inline.Text(t, typ, items(12)))
	fmt.Println(changes, err)
}

// Both new elements are within the tolerance of the old one, and all three have different digests.
func TestInAnyOrderTheFirstElementThatFitsIsTaken(t *testing.T) {
	typ := inline.Type(t, `message M { repeated M items = 1; double x = 2; double y = 3; }`)
	a := inline.Text(t, typ, `items { x: 7.9 y: 7.9 }`)
	b := inline.Text(t, typ, `items { x: 8.1 y: 7.9 } items { x: 7.9 y: 8.1 }`)
	for range 200 {
		changes, err := inspect.Diff(a, b, inspect.Unordered("items"), inspect.Tolerance(1))
		if err != nil || len(changes) != 1 || changes[0].NewPath != "items[1]" {
			t.Fatalf("got %v, %v", changes, err)
		}
	}
}

// A plain list of floats is paired by sorting, which finds the most pairs. Messages must do as well.
func TestInAnyOrderAToleranceFindsTheMostPairs(t *testing.T) {
	typ := inline.Type(t, `message M { repeated M items = 1; double x = 2; repeated double xs = 3; }`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var asItems, asFloats [2]string
		size := 1 + random.IntN(8)
		for side := range 2 {
			for range size {
				x := 1 + float64(random.IntN(12))/10
				asItems[side] += fmt.Sprintf("items { x: %v } ", x)
				asFloats[side] += fmt.Sprintf("xs: %v ", x)
			}
		}
		differ := func(texts [2]string, list string) bool {
			changes, err := inspect.Diff(inline.Text(t, typ, texts[0]), inline.Text(t, typ, texts[1]), inspect.Unordered(list), inspect.Tolerance(0.35))
			if err != nil {
				t.Fatal(err)
			}
			return len(changes) > 0
		}
		if got, want := differ(asItems, "items"), differ(asFloats, "xs"); got != want {
			t.Fatalf("%q: the messages differ: %v. The floats differ: %v", asFloats, got, want)
		}
	}
}
