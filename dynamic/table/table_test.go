package table_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/table"
	"github.com/dynpb/dynpb/schema"
)

const source = `syntax = "proto3";
message Load { string route = 1; repeated Crate crates = 2; }
message Crate { string label = 1; repeated int32 sizes = 2; map<string, string> marks = 3; oneof seal { bool wax = 4; bool tape = 5; } }`

const document = `route: "north"
crates { label: "pears" sizes: [1, 2] marks { key: "lot" value: "A" } wax: true }
crates { label: "figs" marks { key: "bin" value: "7" } }`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load returns a message, and the path to its crates.
func load() (*dynamic.Message, *dynamic.Path) {
	loader := schema.Loader{Sources: map[string]string{"yard.proto": source}}
	set := must(loader.Load(context.Background()))
	typ := must(dynamic.NewResolver(set.Files()...).Type("Load"))
	return must(typ.Decode(dynamic.Text, []byte(document))), must(typ.Path("crates[*]"))
}

func Example() {
	message, crates := load()
	t := must(table.New("@index", "label", "via=^.route", "len(sizes)", "which(seal)", "*=marks[*]"))
	for row, err := range t.Rows(message, crates) {
		if err != nil {
			panic(err)
		}
		var cells []string
		for _, cell := range row.Cells {
			for _, v := range cell.Values {
				if v.Result != nil {
					cells = append(cells, fmt.Sprint(cell.Column.Name, "=", v.Result))
				} else {
					cells = append(cells, fmt.Sprint(cell.Column.Name, "=", v.Field))
				}
			}
		}
		fmt.Println(cells)
	}
	for _, column := range t.Freeze()[5:] {
		fmt.Println(column.Name, "is", column.Text)
	}
	// Output:
	// [index=0 label="pears" via="north" len(sizes)=2 which(seal)=wax lot="A"]
	// [index=1 label="figs" via="north" len(sizes)=0 bin="7"]
	// bin is marks["bin"]
	// lot is marks["lot"]
}

func TestMistakesAreFoundBeforeAnyRow(t *testing.T) {
	message, crates := load()
	for column, want := range map[string]error{
		"len(sizes":  dynamic.ErrPath,
		"label x":    dynamic.ErrPath,
		"^^.route":   dynamic.ErrPath,
		"*=sizes[*]": dynamic.ErrPath,
		"*=label":    dynamic.ErrPath,
		"^.label":    dynamic.ErrName,
		"which(sea)": dynamic.ErrName,
		"!label":     dynamic.ErrValue,
		"$.route":    nil,
	} {
		columns, err := table.New(column)
		if err == nil {
			err = columns.Check(message.Type(), crates)
		}
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", column, err, want)
		}
	}
}

func TestAKeyAfterFreezeNeedsAColumn(t *testing.T) {
	message, crates := load()
	for own, want := range map[string]error{"label": table.ErrLateKey, `b=marks["bin"]`: nil} {
		columns := must(table.New(own, "*=marks[*]"))
		var last error
		for _, last = range columns.Rows(message, crates) {
			columns.Freeze()
		}
		if !errors.Is(last, want) {
			t.Errorf("beside %s: got %v, want %v", own, last, want)
		}
	}
}
