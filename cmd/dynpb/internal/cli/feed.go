package cli

import (
	"errors"
	"io"
	"strings"

	"github.com/dynpb/dynpb/cmd/dynpb/internal/bridge"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/input"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/load"
	"github.com/dynpb/dynpb/cmd/dynpb/internal/pipeline"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/fault"
	"github.com/dynpb/dynpb/internal/wire"
)

// feed is one open input with its type: a source of decoded messages.
type feed struct {
	*input.Source
	reading *reading
	// schema is nil if none was given. typ is nil then too, and when typeOf
	// gives each record a type of its own.
	schema *load.Schema
	typ    *dynamic.Type
	typeOf func(*input.Record) (*dynamic.Type, error)
	// single is whether the input is known to be one message, and no stream.
	single bool
	// misfit is whether the data seems to have another type than typ.
	misfit bool

	// These change what each does.
	serial     bool               // visit is not safe for concurrent use
	unselected bool               // visit the records that --where and --limit leave out too
	incomplete bool               // do not warn of missing required fields
	onDamage   func(*input.Error) // called in order, in place of stopping

	options []dynamic.Option
	hexIDs  perType[input.HexIDs]
}

// item is a record and, if the feed has a type for it, its message.
type item struct {
	*input.Record
	message  *dynamic.Message
	selected bool // by --where and --limit
	salvaged bool // message is only the sound start of the record
}

func newFeed(r *reading, src *input.Source) *feed {
	// Binary keeps its unknown fields until they are written, which may be never.
	f := &feed{Source: src, reading: r, options: append(r.options(src.Format != dynamic.Binary), dynamic.Lend())}
	if r.input.MaxSize > 0 {
		f.options = append(f.options, dynamic.MaxSize(int(r.input.MaxSize)))
	}
	f.typeOf = func(*input.Record) (*dynamic.Type, error) { return f.typ, nil }
	f.hexIDs.make = func(typ *dynamic.Type) (input.HexIDs, error) { return input.FindHexIDs(typ, r.hex), nil }
	return f
}

// findType loads the schema, with a text file's header for defaults, and chooses the type.
func (f *feed) findType() (err error) {
	r, header := f.reading, f.Header()
	f.single = f.Single()
	for i, file := range header.Files {
		header.Files[i] = load.Beside(f.Path, file)
	}
	name := r.schema.Type
	if name == "" && (len(header.Files) > 0 || r.schema.Given()) {
		name = header.Message
	}
	if !r.schema.Given() && len(header.Files) == 0 {
		if name == "" && r.schemaOptional && r.where == "" {
			return nil
		}
		if f.typ = r.builtIn(name); f.typ != nil {
			return nil
		}
	}
	if f.schema, err = r.load(header.Files); err != nil {
		return err
	}
	return f.chooseType(name)
}

// each calls visit for the selected records: on all cores, unless f.serial, but
// with what it writes to its sink reaching out in order.
func (f *feed) each(out pipeline.Output, visit func(item, *pipeline.Sink) error) error {
	run := pipeline.Parallel
	if f.serial || f.reading.limit > 0 {
		run = pipeline.Serial
	}
	return run(f.Source, out, func(rec *input.Record, readErr error, sink *pipeline.Sink) error {
		it, err := f.take(rec, readErr)
		if it.selected && it.message != nil && !f.incomplete {
			f.warnIncomplete(it.Record, it.message, sink)
		}
		if it.selected || f.unselected && it.Record != nil {
			if err := visit(it, sink); err != nil {
				return placed(it.Record, err)
			}
		}
		if damage, ok := errors.AsType[*input.Error](err); ok && f.onDamage != nil {
			sink.InOrder(func() { f.onDamage(damage) })
			err = nil
		}
		if err == nil && !f.unselected && f.reading.limitReached() {
			return pipeline.Stop
		}
		return err
	})
}

// next returns the next selected item, or io.EOF. It serves a command that
// reads feeds side by side, so it counts --limit in *taken and not over all
// files. With --salvage, an error may come with an item.
func (f *feed) next(taken *int64) (item, error) {
	for limit := f.reading.limit; limit == 0 || *taken < limit; {
		rec, err := f.Next()
		if err == io.EOF { //nolint:errorlint // io.EOF is never wrapped
			break
		}
		it, err := f.filter(f.decode(rec, err))
		if it.selected {
			*taken++
			return it, err
		}
		if err != nil {
			return item{}, err
		}
	}
	return item{}, io.EOF
}

// take decodes a record and applies --where and --limit.
func (f *feed) take(rec *input.Record, readErr error) (item, error) {
	it, err := f.filter(f.decode(rec, readErr))
	if it.selected = it.selected && !f.reading.limitReached(); it.selected {
		f.reading.selected.Add(1)
	}
	return it, err
}

func (f *feed) filter(it item, damage error) (item, error) {
	if it.selected = it.Record != nil; !it.selected || f.reading.where == "" {
		return it, damage
	}
	filter, err := f.reading.filters.get(it.message.Type())
	if err == nil {
		it.selected, err = filter.Match(bridge.Tree(it.message))
	}
	if err != nil {
		return item{}, placed(it.Record, bridge.Error(err))
	}
	return it, damage
}

// decode takes a result of Source.Next. Only under --salvage does an error come
// with an item, which is the sound start of a message that is alone in its file.
func (f *feed) decode(rec *input.Record, err error) (item, error) {
	if rec == nil || rec.Data == nil && err != nil {
		return item{}, f.advise(nil, f.typ, err)
	}
	typ, typeErr := f.typeOf(rec)
	if typeErr != nil {
		return item{}, typeErr
	}
	it := item{Record: rec}
	if err == nil && typ != nil {
		it.message, err = f.decodeAs(typ, rec)
	}
	if err == nil {
		return it, nil
	}
	err = f.advise(rec, typ, err)
	if damage, ok := errors.AsType[*input.Error](err); !ok || !damage.Damage || !f.reading.salvage || !f.HoldsOne() || f.Format != dynamic.Binary {
		return item{}, err
	}
	if it.salvaged = true; typ != nil {
		sound := wire.Salvage(bridge.Table(typ), rec.Data, wire.Depth{Limit: int16(f.reading.maxDepth)})
		if it.message, typeErr = typ.Decode(dynamic.Binary, sound, f.options...); typeErr != nil || len(sound) == 0 {
			return item{}, err
		}
	}
	return it, err
}

func (f *feed) decodeAs(typ *dynamic.Type, rec *input.Record) (*dynamic.Message, error) {
	if f.Format == dynamic.JSON {
		ids, _ := f.hexIDs.get(typ) // it cannot fail
		if err := ids.Check(rec); err != nil {
			return nil, err
		}
	}
	message, err := typ.Decode(f.Format, rec.Data, f.options...)
	if err != nil {
		return nil, rec.Fail(err)
	}
	return message, nil
}

// advise adds the likely cause to an error in reading rec, which may be nil.
func (f *feed) advise(rec *input.Record, typ *dynamic.Type, err error) error {
	e, ok := errors.AsType[*input.Error](err)
	if !ok {
		return err
	}
	// What follows a few good records is damaged, and not of another kind.
	const few = 3
	if e.Record <= few {
		if advice := f.Diagnose(rec, typ); advice != "" {
			e.Advice = advice
			return err
		}
	}
	var advice []string
	switch {
	case e.Advice != "":
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		advice = append(advice, "The file looks cut short.")
	case rec != nil && rec.Slip(e.Place) != "":
		e.Advice = rec.Slip(e.Place)
		return err
	}
	before := e.Record > 1 || f.HoldsOne() && f.Format == dynamic.Binary && e.Offset > 0
	if e.Damage && before && !f.reading.salvage {
		advice = append(advice, "--salvage gives what comes before.")
	}
	e.Advice = strings.Join(advice, " ")
	return err
}

func (f *feed) warnIncomplete(rec *input.Record, message *dynamic.Message, sink *pipeline.Sink) {
	if !bridge.Table(message.Type()).HasRequired {
		return
	}
	if missing := message.MissingRequired(); len(missing) > 0 {
		sink.InOrder(func() { f.reading.con.WarnOncef("%v: %s", rec, missingRequired(missing)) })
	}
}

// placed gives an error from package dynamic its place in the input.
func placed(rec *input.Record, err error) error {
	inner, ok := err.(*dynamic.Error) //nolint:errorlint // a wrapped one has been explained already
	if !ok {
		return err
	}
	if _, ofData := errors.AsType[*fault.Error](err); !ofData {
		return inner.Err // the output has failed
	}
	return rec.Fail(err)
}
