package proof

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
	"github.com/dynpb/dynpb/internal/test/proof/script"
)

// play runs s on a builder of its own.
func play(s *script.Script) error {
	return playOn(s, func() (start, outer *dynamic.Builder) {
		start = typeOf(s.Desc).NewBuilder()
		if s.Start != nil {
			start = decode(start.Type(), s.Start).ToBuilder()
		}
		return start, start
	}, func(outer *dynamic.Builder) []byte { return encode(snapshot(outer)) })
}

// playOn runs s twice, on the builder that open returns. The first run looks at
// the content after every step. But looking makes a builder share its nodes, so
// that no write happens in place. The second run looks only at the end. extract
// returns the bytes of start, as the outer builder that it is part of has them.
func playOn(s *script.Script, open func() (start, outer *dynamic.Builder), extract func(outer *dynamic.Builder) []byte) error {
	var results [2][]byte
	for run, watch := range []bool{true, false} {
		p := &player{}
		err := try(func() error {
			start, outer := open()
			if err := p.run(s, start, watch); err != nil {
				return err
			}
			results[run] = extract(outer)
			if got := must(model.Decode(s.Desc, results[run])).String(); got != s.Final[0] {
				return fmt.Errorf("the outer builder has %s\nwant %s", got, s.Final[0])
			}
			return p.finish(s)
		})
		if err != nil {
			return fmt.Errorf("watched: %t, after\n%s%w", watch, transcript(s, p.steps), err)
		}
	}
	if !bytes.Equal(results[0], results[1]) {
		return fmt.Errorf("after\n%sthe bytes are %x if watched, but else %x", transcript(s, len(s.Ops)), results[0], results[1])
	}
	return nil
}

type player struct {
	registers []reader
	steps     int
	op        *script.Op
	choice    *sample.Maker // seeded by the operation
	lent      [][]byte      // bytes given to the operation, to overwrite after it
}

func (p *player) run(s *script.Script, start *dynamic.Builder, watch bool) error {
	p.keep(start)
	for _, op := range s.Ops {
		p.steps++
		p.op, p.choice = op, &sample.Maker{Rand: rand.New(rand.NewPCG(op.Style, 0))}
		if got := p.step(); got != op.Answer {
			return fmt.Errorf(" got %s\nwant %s", got, op.Answer)
		}
		if watch && op.State != "" {
			if err := holds(p.registers[op.Root], op.State); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish checks that no step has changed a message or another builder, and that
// a child builder whose message is gone can no longer write.
func (p *player) finish(s *script.Script) error {
	for i, want := range s.Final {
		if want == "" {
			continue
		}
		if err := holds(p.registers[i], want); err != nil {
			return fmt.Errorf("at the end, register %d %w", i, err)
		}
	}
	for i, want := range s.Final {
		if want != "" {
			continue
		}
		root := p.registers[s.Roots[i]].(*dynamic.Builder)
		if root.Err() != nil {
			continue
		}
		p.registers[i].(*dynamic.Builder).MergeUnknownFields([]byte{0xe8, 0x01, 0x01})
		if !errors.Is(root.Err(), dynamic.ErrDetached) {
			return fmt.Errorf("a write through detached register %d gives %w", i, root.Err())
		}
		if err := givesOnlyItsError(root); err != nil {
			return fmt.Errorf("after a write through detached register %d: %w", i, err)
		}
	}
	return nil
}

func (p *player) step() string {
	on := p.registers[p.op.On]
	if p.op.State == "" {
		return p.ask(on)
	}
	b, via := on.(*dynamic.Builder), p.op.Via
	for len(via) > 0 && p.op.From < 0 && p.choice.OneIn(3) { // opening the way could change a builder that is the argument
		b, via = b.FieldBuilder(via[0].Path()), via[1:]
	}
	p.write(b, via)
	for _, data := range p.lent {
		scribble(data)
	}
	p.lent = nil
	if err := p.registers[p.op.Root].(*dynamic.Builder).Err(); err != nil {
		return err.Error()
	}
	return ""
}

// field names the operation's field in one of the ways that there are.
func (p *player) field(r reader, via []script.Step) any {
	fd := p.op.Field
	if len(via) == 0 {
		switch p.choice.IntN(5) {
		case 0:
			return fd
		case 1:
			return int(fd.Number())
		case 2:
			if !fd.IsExtension() {
				return fd.JSONName()
			}
		}
	}
	return p.path(r, via, model.Name(fd))
}

func (p *player) path(r reader, via []script.Step, last string) any {
	var path string
	for _, step := range via {
		path += step.Path() + "."
	}
	if p.choice.OneIn(3) {
		return must(r.Type().Path(path + last))
	}
	return path + last
}

// value returns the operation's one value.
func (p *player) value() any {
	if p.op.From >= 0 {
		return p.registers[p.op.From]
	}
	v := goValue(p.choice, model.Element(p.op.Field), p.op.Values[0])
	if data, ok := v.([]byte); ok {
		return p.lend(data)
	}
	return v
}

func (p *player) lend(data []byte) []byte {
	data = append([]byte{}, data...)
	p.lent = append(p.lent, data)
	return data
}

// elements returns the arguments for AddRepeatedField.
func (p *player) elements() []any {
	if p.op.From >= 0 {
		return []any{p.value()}
	}
	fd := p.op.Field
	elements := make([]any, len(p.op.Values))
	for i, v := range p.op.Values {
		elements[i] = goValue(p.choice, model.Element(fd), v)
		if fd.IsMap() {
			elements[i] = map[string]any{"key": p.op.Keys[i].Go(fd.MapKey()), "value": elements[i]}
		}
	}
	return elements
}

func (p *player) keep(r reader) string {
	p.registers = append(p.registers, r)
	return ""
}
