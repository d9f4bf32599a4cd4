package project

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dynpb/dynpb/internal/test/testenv"
)

func pages(t *testing.T) map[string]string {
	names, err := filepath.Glob(testenv.Repo("docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, name := range append(names, testenv.Repo("README.md"), testenv.Repo("examples", "README.md")) {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```$")
	prints      = regexp.MustCompile(`(?m)^\s*// prints: (.*)$`)
	link        = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	code        = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\w -]`)

	// importable holds the packages that a sample may use by name.
	importable = []string{
		"bytes", "errors", "fmt", "io", "log", "os", "strings", "time",
		"google.golang.org/protobuf/proto", "google.golang.org/protobuf/encoding/protojson",
		"google.golang.org/protobuf/reflect/protoreflect", "google.golang.org/protobuf/types/dynamicpb",
		module + "registry/confluent", module + "registry/grpcsource",
		module + "schema", module + "registry", module + "dynamic", module + "dynamic/record", module + "dynamic/inspect",
	}
)

// TestGoInTheManual makes one function of each page's Go blocks, runs it at the
// root of the repository, and compares its output with the "prints:" comments.
func TestGoInTheManual(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	var program, want strings.Builder
	for name, text := range pages(t) {
		blocks := goBlock.FindAllStringSubmatch(text, -1)
		program.WriteString("page(" + strconv.Quote(filepath.Base(name)) + ", func(ctx context.Context) error {\n")
		want.WriteString("== " + filepath.Base(name) + "\n")
		for _, block := range blocks {
			program.WriteString("{\n" + block[1])
			for _, line := range prints.FindAllStringSubmatch(block[1], -1) {
				want.WriteString(line[1] + "\n")
			}
		}
		program.WriteString(strings.Repeat("}\n", len(blocks)) + "return nil\n})\n")
	}
	body := "func main() {\n" + program.String() + `}
func page(name string, run func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	fmt.Println("==", name)
	if err := run(ctx); err != nil {
		fmt.Println("failed:", err)
	}
}`
	head := "package main\nimport \"context\"\n"
	for _, pkg := range importable {
		if regexp.MustCompile(`[^\w/]` + path.Base(pkg) + `\.[A-Z]`).MatchString(body) {
			head += "import " + strconv.Quote(pkg) + "\n"
		}
	}
	servers, err := os.ReadFile(filepath.Join("testdata", "servers.go"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"main.go": head + body, "servers.go": string(servers)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got := testenv.Go(t, "run", filepath.Join(dir, "main.go"), filepath.Join(dir, "servers.go")); got != want.String() {
		t.Errorf("the samples print:\n%s\nbut the pages have:\n%s", got, want.String())
	}
}

func TestLinksInTheManual(t *testing.T) {
	texts := pages(t)
	for name, text := range texts {
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			file, anchor, target := match[1], match[2], name
			if strings.Contains(file, "://") {
				continue
			}
			if file != "" {
				target = filepath.Join(filepath.Dir(name), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(name), file)
			} else if anchor != "" && !slices.Contains(anchors(texts[target]), anchor) {
				t.Errorf("%s links to %s#%s, which is no heading", filepath.Base(name), file, anchor)
			}
		}
	}
}

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}
