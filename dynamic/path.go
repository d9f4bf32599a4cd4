package dynamic

import (
	"math"
	"reflect"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/opaque"
	"github.com/dynpb/dynpb/internal/path"
	"github.com/dynpb/dynpb/internal/wire"
)

// Path is a path that was checked against one [Type]. A path given as a string
// is compiled once and remembered, so a Path is needed only for placeholders,
// or to find a mistake early.
type Path opaque.Path

// Path compiles a path. Each ? in it stands for the next of args, as an index,
// a key or a side of a comparison. An argument is a number, a bool, a string,
// bytes, a time.Time or a time.Duration, and is never read as syntax.
func (t *Type) Path(expr string, args ...any) (*Path, error) {
	if t.table() == nil {
		return nil, failed("Path", errNil("Type"))
	}
	p, err := path.Compile(t.table(), expr, args)
	return (*Path)(p), failed("Path", err)
}

// String returns the path as it was written.
func (p *Path) String() string {
	if p == nil {
		return ""
	}
	return (*path.Program)(p).String()
}

// Filter is a condition on a whole message of one [Type].
type Filter opaque.Filter

// Filter compiles a condition, such as `op_type == "Conv" && has(name)`. It has
// the syntax of a filter in a path, without the brackets, and takes args as
// [Type.Path] does.
func (t *Type) Filter(expr string, args ...any) (*Filter, error) {
	if t.table() == nil {
		return nil, failed("Filter", errNil("Type"))
	}
	f, err := path.Dialect{}.CompileFilter(t.table(), expr, args)
	return (*Filter)(f), failed("Filter", err)
}

// Match reports whether m meets the condition.
func (f *Filter) Match(m *Message) (bool, error) {
	v, err := m.current()
	if f == nil {
		err = errNil("Filter")
	}
	if err != nil {
		return false, failed("Match", err)
	}
	ok, _, err := (*path.Filter)(f).Match(&v)
	return ok, failed("Match", err)
}

// String returns the condition as it was written.
func (f *Filter) String() string {
	if f == nil {
		return ""
	}
	return (*path.Filter)(f).String()
}

// program returns the path that a field parameter names in t.
func program(t *wire.Table, field any) (*path.Program, error) {
	switch f := field.(type) {
	case string:
		return path.Compile(t, f, nil)
	case *Path:
		if f != nil {
			return (*path.Program)(f), (*path.Program)(f).Fits(t)
		}
	case protoreflect.FieldDescriptor:
		if !errs.IsNil(f) {
			return path.Described(t, f)
		}
	}
	switch f := reflect.ValueOf(field); {
	case f.Kind() == reflect.String:
		return path.Compile(t, f.String(), nil)
	case f.CanInt():
		return path.Numbered(t, f.Int())
	case f.CanUint():
		return path.Numbered(t, int64(min(f.Uint(), math.MaxInt64)))
	case errs.IsNil(field):
		return nil, errs.New(ErrPath, "the field is nil")
	}
	return nil, errs.New(ErrPath, "a field is named by a path, a number, a descriptor or a *Path, not by %T", field)
}
