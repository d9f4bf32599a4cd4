package coerce

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/dynpb/dynpb/internal/errs"
	"github.com/dynpb/dynpb/internal/strs"
	"github.com/dynpb/dynpb/internal/tree"
	"github.com/dynpb/dynpb/internal/wire"
)

// collector writes the elements of a list or the entries of a map as records.
type collector struct {
	*Converter
	field *wire.Field
	// depth is the depth of the message that has the field.
	depth wire.Depth
	out   *wire.Buffer
	list  wire.ListWriter
	count int
}

func (c *Converter) collect(f *wire.Field, depth wire.Depth) collector {
	out := wire.NewBuffer()
	return collector{Converter: c, field: f, depth: depth, out: out, list: wire.NewListWriter(out, f)}
}

// Whole converts all of a list or a map, in a message at the depth. The result
// has the field's records in Data.
func (c *Converter) Whole(f *wire.Field, depth wire.Depth, value any) (tree.Value, error) {
	all := c.collect(f, depth)
	defer all.out.Release()
	several, err := all.several(value, false)
	if err == nil && !several {
		err = expected(f.WholeTypeName(), value)
	}
	return all.finish(err)
}

// Elements converts the values to append to a list or a map. Each value is one element or entry, or a collection of
// them. The result is as for Whole, except that a single element for a list is returned as a Single value, without
// a copy.
func (c *Converter) Elements(f *wire.Field, depth wire.Depth, values []any) (tree.Value, error) {
	all := c.collect(f, depth)
	defer all.out.Release()
	for _, value := range values {
		if len(values) > 1 && all.plain(value) {
			continue
		}
		several, err := all.several(value, true)
		if err == nil && !several {
			if len(values) == 1 && f.IsList() {
				return c.Single(f, depth.In(f), value)
			}
			err = all.one(value)
		}
		if err != nil {
			return tree.Value{}, err
		}
	}
	return all.finish(nil)
}

func (c *collector) finish(err error) (tree.Value, error) {
	c.list.Close()
	if err == nil {
		err = wire.CheckSize(c.out.Len())
	}
	if err != nil {
		return tree.Value{}, err
	}
	data := c.out.Copy()
	if f := c.field; f.IsMap() && c.count > 1 {
		// The last value for a key wins, and the earlier values must not stay in the bytes.
		if entries := f.Elements(data).Entries(nil); len(entries) < c.count {
			var out wire.Buffer
			for _, e := range entries {
				out.MapEntry(f, e.Key, e.Bits, e.Data)
			}
			data = out.Bytes()
		}
	}
	return tree.Value{Data: data, Shape: tree.Whole}, nil
}

// plain is the fast path of one. It reports whether it has added the value.
func (c *collector) plain(value any) bool {
	bits, text, ok := Plain(c.field, value)
	if ok = ok && c.out.Len() <= wire.MaxSize; ok {
		c.list.Add(bits, strs.UnsafeBytes(text))
		c.count++
	}
	return ok
}

// one adds an element, or an entry given as a message.
func (c *collector) one(value any) error {
	depth := c.depth.Below()
	if c.field.Class != wire.Message {
		depth = c.depth
	}
	v, err := c.Single(c.field, depth, value)
	if err != nil {
		return err
	}
	if f := c.field; f.IsMap() {
		e := f.ReadEntry(v.Data)
		if f.Value.Enum != nil && !f.Value.Enum.Allows(e.Bits) {
			return f.Value.Enum.Undeclared(e.Bits)
		}
		if err := c.depth.In(f).Err(); err != nil {
			return err
		}
		c.out.MapEntry(f, e.Key, e.Bits, e.Data)
	} else {
		c.list.Add(v.Bits, v.Data)
	}
	c.count++
	return wire.CheckSize(c.out.Len())
}

// element adds element i of a slice. Unless it is adding to a list, it puts the index in the path of an error.
func (c *collector) element(i int, value any, adding bool) error {
	if c.plain(value) {
		return nil
	}
	err := c.one(value)
	if err != nil && !adding && c.field.IsList() {
		return errs.PrependPath(err, errs.Index(i))
	}
	return err
}

// several adds the contents of a value if the value is a collection, and reports whether it is one. adding is set
// for AddRepeatedField, where a value may also be a single element.
func (c *collector) several(value any, adding bool) (bool, error) {
	f := c.field
	value = c.indirect(value)
	switch x := value.(type) {
	case string, int, int32, int64, uint32, uint64, float32, float64, bool:
		if f.IsMap() && adding {
			return false, errs.New(errs.ErrValue, "an entry of a %s needs a key and a value. Give a Go map, or set %s[KEY]", f.WholeTypeName(), f.Name)
		}
		return false, nil
	case Literal:
		return c.literals(x, adding)
	case map[string]any:
		if !f.IsMap() || adding && isEntry(x) {
			return false, nil
		}
	}
	switch x := reflect.ValueOf(value); {
	case errs.IsBytes(reflect.TypeOf(value)) && !f.Class.IsNumber():
		return false, nil
	case x.Kind() == reflect.Slice || x.Kind() == reflect.Array:
		for i := range x.Len() {
			if err := c.element(i, x.Index(i).Interface(), adding); err != nil {
				return true, err
			}
		}
		return true, nil
	case x.Kind() == reflect.Map && f.IsMap():
		var pairs [][2]any
		for key, value := range x.Seq2() {
			pairs = append(pairs, [2]any{key.Interface(), value.Interface()})
		}
		return true, c.pairs(c.belowMap(), pairs)
	}
	v, err := c.Unwrap(value)
	if err != nil || v.Field == nil || v.Shape == tree.Single {
		return false, err
	}
	return true, c.copy(&v, adding)
}

func isEntry[V any](fields map[string]V) bool {
	_, key := fields["key"]
	_, value := fields["value"]
	return key && value && len(fields) == 2
}

// copy adds the contents of a list or a map that was read from a message.
func (c *collector) copy(v *tree.Value, adding bool) error {
	if v.Field.IsMap() != c.field.IsMap() {
		return expected(c.field.WholeTypeName(), v)
	}
	var pairs [][2]any
	for at, item := range v.Items {
		if v.Field.IsMap() {
			pairs = append(pairs, [2]any{tree.KeyValue(v.Field.Key, at.Key), item})
		} else if err := c.element(at.Index(), item, adding); err != nil {
			return err
		}
	}
	err := c.pairs(c.Converter, pairs)
	if v.Field.IsSecret() || v.Depth.Secret {
		return v.Field.Conceal(err, v.Depth) // its path has a key
	}
	return err
}

// pairs adds keys and their values, in key order.
func (c *collector) pairs(values *Converter, pairs [][2]any) error {
	type entry struct {
		key   wire.Key
		value any
	}
	f, entries := c.field, make([]entry, len(pairs))
	for i, pair := range pairs {
		key, err := c.Single(f.Key, c.depth, pair[0])
		if err != nil {
			return errs.New(errs.ErrValue, "in a key: %v", err)
		}
		entries[i] = entry{wire.Key{Bits: key.Bits, Text: strs.UnsafeString(key.Data)}, pair[1]}
	}
	slices.SortFunc(entries, func(a, b entry) int { return f.CompareKeys(a.key, b.key) })
	for i, e := range entries {
		depth := c.depth.In(f)
		v, err := values.Single(f.Value, depth, e.value)
		if i > 0 && entries[i-1].key == e.key {
			err = errs.New(errs.ErrValue, "the key is given twice")
		}
		if err := cmp.Or(err, depth.Err(), wire.CheckSize(c.out.Len())); err != nil {
			return errs.PrependPath(err, f.KeyStep(e.key))
		}
		c.out.MapEntry(f, e.key, v.Bits, v.Data)
		c.count++
	}
	return nil
}
