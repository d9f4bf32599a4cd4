package script

import (
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dynpb/dynpb/internal/test/proof/model"
	"github.com/dynpb/dynpb/internal/test/proof/sample"
)

// maxState bounds the printed size of a register. Merging a message into itself
// doubles it, so without a bound a long script would not finish.
const maxState = 3000

type register struct {
	msg   *model.Message
	root  int
	built bool
}

type generator struct {
	*sample.Maker
	registers []register
}

// rule says where a verb applies, and plays it on the model.
type rule struct {
	verb   Verb
	weight int
	on     receiver
	route  route
	fits   func(protoreflect.FieldDescriptor) bool // nil if the verb takes no field

	// play fills in op's arguments and answer, and changes m. It returns false,
	// having changed nothing, if the verb makes no sense here.
	play func(g *generator, op *Op, m *model.Message) bool
}

type receiver int

const (
	either receiver = iota
	builder
	message
	writer // a builder, which the verb changes
)

// route says what Op.Via may be.
type route int

const (
	direct   route = iota // empty
	existing              // through messages that are set
	creating              // also through unset ones, which a write sets and a read takes as empty
)

// Verbs returns every verb.
func Verbs() []Verb {
	var verbs []Verb
	for _, r := range rules {
		verbs = append(verbs, r.verb)
	}
	return verbs
}

var (
	rules   = slices.Concat(writeRules, registerRules, readRules)
	lottery = func() (tickets []rule) {
		for _, r := range rules {
			tickets = append(tickets, slices.Repeat([]rule{r}, r.weight)...)
		}
		return tickets
	}()
)

// Generate returns a script of n operations on a message of type desc. If
// maker.Java is set, it keeps to what Java's builders can do.
func Generate(maker *sample.Maker, desc protoreflect.MessageDescriptor, n int) *Script {
	s := &Script{Desc: desc}
	if !maker.OneIn(4) {
		s.Start = maker.Bytes(maker.Message(desc, 1))
	}
	g := &generator{Maker: maker}
	g.addRoot(decode(desc, s.Start), false)
	for len(s.Ops) < n {
		if op := g.try(sample.Pick(maker, lottery)); op != nil {
			s.Ops = append(s.Ops, op)
		}
	}
	for i, r := range g.registers {
		final := ""
		if g.live(i) {
			final = r.msg.String()
		}
		s.Final, s.Roots = append(s.Final, final), append(s.Roots, r.root)
	}
	return s
}

// decode reads bytes that package sample wrote.
func decode(desc protoreflect.MessageDescriptor, data []byte) *model.Message {
	m, err := model.Decode(desc, data)
	if err != nil {
		panic(err)
	}
	return m
}

func (g *generator) try(r rule) *Op {
	on := g.IntN(len(g.registers))
	if g.OneIn(3) {
		on = sample.Pick(g.Maker, []int{0, len(g.registers) - 1})
	}
	target := g.registers[on]
	if !g.live(on) || r.on != either && target.built != (r.on == message) {
		return nil
	}
	op := &Op{Verb: r.verb, On: on, Root: target.root, From: -1, Style: g.Uint64()}
	end := g.chooseVia(op, r, target.msg)
	if r.fits != nil {
		fields := slices.DeleteFunc(slices.Clone(g.Fields(end.Desc)), func(fd protoreflect.FieldDescriptor) bool { return !r.fits(fd) })
		if len(fields) == 0 {
			return nil
		}
		op.Field = sample.Pick(g.Maker, fields)
	}
	if !r.play(g, op, end) {
		return nil
	}
	if r.on == writer {
		attach(target.msg, op.Via, end)
		op.State = g.registers[op.Root].msg.String()
	}
	return op
}

// chooseVia fills in op.Via, and returns the message at its end. If that is
// unset, the result is an empty message that attach can put in its place.
func (g *generator) chooseVia(op *Op, r rule, m *model.Message) *model.Message {
	for r.route != direct && len(op.Via) < 3 && g.OneIn(2) {
		fd := sample.Pick(g.Maker, g.Fields(m.Desc))
		if r.on == writer && !g.opens(fd) || !holdsMessages(fd) {
			continue
		}
		step, f := Step{Field: fd}, m.Get(fd)
		switch {
		case len(f.Values) > 0:
			i := step.choose(g, f)
			m = f.Values[i].Message
		case r.route == existing || fd.IsList() || fd.IsMap() && r.on != writer:
			continue
		default:
			if fd.IsMap() {
				step.Key = g.Key(fd)
			}
			m = model.New(model.Element(fd).Message())
		}
		op.Via = append(op.Via, step)
	}
	return m
}

// choose points s at one of the values of f, and returns its position.
func (s *Step) choose(g *generator, f *model.Field) int {
	i := g.IntN(len(f.Values))
	if f.Desc.IsMap() {
		s.Key = f.Keys[i]
	} else {
		s.Index = i
	}
	return i
}

// attach makes sure that via leads from m to end.
func attach(m *model.Message, via []Step, end *model.Message) {
	for i, step := range via {
		f, at := m.Get(step.Field), step.Index
		if step.Field.IsMap() {
			at = slices.Index(f.Keys, step.Key)
		}
		if len(f.Values) > 0 && at >= 0 {
			m = f.Values[at].Message
			continue
		}
		next := end
		if i < len(via)-1 {
			next = model.New(model.Element(step.Field).Message())
		}
		if step.Field.IsMap() {
			m.Put(step.Field, step.Key, model.Value{Message: next})
		} else {
			m.Set(step.Field, model.Value{Message: next})
		}
		m = next
	}
}

func holdsMessages(fd protoreflect.FieldDescriptor) bool {
	desc := model.Element(fd).Message()
	return desc != nil && !model.IsAny(desc)
}

// opens reports whether a script may write inside the messages of fd. Java has
// no live builders for map values and extensions.
func (g *generator) opens(fd protoreflect.FieldDescriptor) bool {
	return holdsMessages(fd) && (!g.Java || !fd.IsMap() && !fd.IsExtension())
}

func (g *generator) live(i int) bool {
	r := g.registers[i]
	return g.registers[r.root].msg.Contains(func(m *model.Message) bool { return m == r.msg })
}

func (g *generator) addRoot(m *model.Message, built bool) bool {
	g.registers = append(g.registers, register{msg: m, root: len(g.registers), built: built})
	return true
}

func (g *generator) addChild(op *Op, m *model.Message) bool {
	g.registers = append(g.registers, register{msg: m, root: op.Root})
	return true
}

// argument picks a register of type desc for op.From, and returns a copy of its
// content. It may be the very builder that op writes to, or one around it.
func (g *generator) argument(op *Op, desc protoreflect.MessageDescriptor) *model.Message {
	for range 4 {
		i := g.IntN(len(g.registers))
		if m := g.registers[i].msg; m.Desc == desc && g.live(i) && len(m.String()) < maxState {
			op.From = i
			return m.Clone()
		}
	}
	return nil
}

// value picks the one value that op writes: a literal, or a register.
func (g *generator) value(op *Op) model.Value {
	fd := model.Element(op.Field)
	if fd.Message() != nil && g.OneIn(2) {
		if m := g.argument(op, fd.Message()); m != nil {
			return model.Value{Message: m}
		}
	}
	return g.literal(op)
}

// literal adds a new value to op.Values, and returns a copy of it.
func (g *generator) literal(op *Op) model.Value {
	v := g.Value(model.Element(op.Field), 0)
	op.Values = append(op.Values, v)
	return v.Clone()
}
