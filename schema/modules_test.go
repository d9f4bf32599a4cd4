package schema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/schema"
)

func TestDepsOfABufModule(t *testing.T) {
	const (
		locked, other = "0123456789abcdef0123456789abcdef", "ffffffffffffffffffffffffffffffff"
		modules       = "cache/v3/modules/b5/bsr.example/acme/"
		pay           = `package pay.v1; import "money/v1/coin.proto"; message Send { money.v1.Coin amount = 1; }`
	)
	lockV1 := func(name string) string {
		return "  - {remote: bsr.example, owner: acme, repository: " + name + ", commit: '" + locked + "'}\n"
	}
	lockV2 := func(name string) string {
		return "  - {name: bsr.example/acme/" + name + ", commit: '" + locked + "'}\n"
	}
	for version, entry := range map[string]func(string) string{"v1": lockV1, "v2": lockV2} {
		t.Run(version, func(t *testing.T) {
			t.Chdir(tree{
				"proto/buf.yaml": "version: " + version + "\ndeps: [bsr.example/acme/money]", "proto/pay/v1/pay.proto": pay,
				"money/v1/coin.proto": `package money.v1; message Coin { int32 stray = 1; }`,

				modules + "money/" + locked + "/module.yaml":               "",
				modules + "money/" + locked + "/files/money/v1/coin.proto": `package money.v1; import "unit.proto"; message Coin { Unit locked = 1; }`,
				modules + "money/" + other + "/module.yaml":                "",
				modules + "money/" + other + "/files/money/v1/coin.proto":  `package money.v1; message Coin { int32 newer = 1; }`,
				modules + "units/" + locked + "/module.yaml":               "",
				modules + "units/" + locked + "/files/unit.proto":          `message Unit {}`,
			}.write(t))
			lock := "version: " + version + "\ndeps:\n" + entry("money") + entry("units")
			check(t, os.WriteFile("proto/buf.lock", []byte(lock), 0o666))
			t.Setenv("BUF_CACHE_DIR", "cache")
			set := load(t, &schema.Loader{Paths: []string{"proto"}})
			equal(t, "the field of Coin", message(t, set, "Coin").Fields().Get(0).Name(), "locked")
			equal(t, "files", paths(set.Files()), []string{"unit.proto", "money/v1/coin.proto", "pay/v1/pay.proto"})

			check(t, os.RemoveAll("money"))
			_, err := (&schema.Loader{FS: os.DirFS("."), Paths: []string{"proto"}}).Load(t.Context())
			wantError(t, err, `"money/v1/coin.proto" was not found`)

			t.Setenv("BUF_CACHE_DIR", t.TempDir())
			_, err = schema.Load(t.Context(), "proto")
			wantError(t, err, "proto/buf.yaml has deps that buf's cache lacks (bsr.example/acme/money, bsr.example/acme/units). Run `buf build`")

			check(t, os.Remove(filepath.Join("proto", "buf.lock")))
			_, err = schema.Load(t.Context(), "proto")
			wantError(t, err, "has deps that buf.lock lacks (bsr.example/acme/money). Run `buf dep update`")
		})
	}
}

func TestSourcesInMemory(t *testing.T) {
	loader := &schema.Loader{
		Sources: map[string]string{
			"shop/order.proto": `syntax = "proto3"; import "money"; import "disk.proto"; message Order { Money m = 1; Disk d = 2; }`,
			"money":            `syntax = "proto3"; message Money {}`,
		},
		FS: tree{"disk.proto": "message Disk {}"}.fs(), Paths: []string{"shop/order.proto", "disk.proto"},
	}
	set := load(t, loader)
	equal(t, "requested", paths(set.Requested()), []string{"shop/order.proto", "disk.proto", "money"})
	equal(t, "inputs", set.Inputs(), []string{"disk.proto"})

	loader.Sources["money"] = "message {"
	_, err := loader.Load(t.Context())
	wantError(t, err, "money:1:")
}

func TestCommonImports(t *testing.T) {
	set := load(t, &schema.Loader{Sources: map[string]string{
		"a.proto": `syntax = "proto3"; import "buf/validate/validate.proto"; message A { string s = 1 [(buf.validate.field).string.email = true]; }`,
	}})
	text, err := set.Source(message(t, set, "A"))
	check(t, err)
	equal(t, "A", text, "message A {\n  string s = 1 [(buf.validate.field) = { string: { email: true } }];\n}\n")
	for symbol := range set.Symbols() {
		equal(t, string(symbol.Name)+" is supplied", symbol.Supplied, symbol.Name != "A")
	}

	_, err = (&schema.Loader{Sources: map[string]string{"a.proto": `import "google/type/money.proto";`}}).Load(t.Context())
	wantError(t, err, "only if the program imports its generated Go package")
}

func TestSetThatImportsByAWrongPath(t *testing.T) {
	const (
		ferry = `file { name: "ferry.proto" dependency: ["protos/options.proto", "protos/geo/spot.proto"]
			message_type { name: "Q" field { name: "spot" number: 1 type: TYPE_MESSAGE type_name: ".geo.Spot" label: LABEL_OPTIONAL } } }`
		spot = `file { name: "geo/spot.proto" package: "geo" message_type { name: "Spot" } }`
	)
	loadText := func(text string) *schema.Set {
		files := new(descriptorpb.FileDescriptorSet)
		check(t, prototext.Unmarshal([]byte(text), files))
		return load(t, &schema.Loader{Descriptors: files, Lenient: true})
	}
	set := loadText(ferry + spot)
	equal(t, "the file of Spot", message(t, set, "Q").Fields().Get(0).Message().ParentFile().Path(), "geo/spot.proto")
	equal(t, "warnings", len(set.Warnings()), 1)
	wantError(t, set.Warnings()[0], `"protos/options.proto" was not found`)

	set = loadText(ferry + spot + strings.Replace(spot, "geo/spot", "old/spot", 1))
	wantError(t, set.WhyMissing("Q"), `"protos/geo/spot.proto" was not found`)
}

func TestSymbolsLeaveOutAMapEntryThatIsSpeltOut(t *testing.T) {
	set := load(t, &schema.Loader{Sources: map[string]string{"trip.proto": `syntax = "proto3"; package ferry;
		message Trip {
			repeated NotesEntry notes = 1;
			message NotesEntry { option map_entry = true; string key = 1; string value = 2; }
			message Stop { option deprecated = true; }
		}`}})
	var names []string
	for symbol := range set.Symbols() {
		names = append(names, string(symbol.Name))
	}
	equal(t, "symbols", names, []string{"ferry.Trip", "ferry.Trip.Stop"})
}
