package schema

import (
	"io/fs"
	"sync"

	"github.com/bufbuild/protocompile/experimental/ir"

	"github.com/dynpb/dynpb/internal/load/locate"
	"github.com/dynpb/dynpb/internal/load/protofile"
)

// A session is the compiler's table of names, and descriptor.proto in terms of that table.
// Every file depends on descriptor.proto, which takes far longer to compile than a small
// schema does, so a load hands its session on to the next.
type session struct {
	ir.Session
	prelude func() *ir.File // descriptor.proto
	// size counts the bytes of schema that the session has served.
	size int
}

// sessions lets the collector free a session once a program has stopped loading schemas.
var sessions = sync.Pool{New: func() any { return newSession() }}

// sessionFor returns the session for a load of size bytes.
func sessionFor(size int) *session {
	s := sessions.Get().(*session)
	s.size += size
	return s
}

// release offers the session to a later load, unless it has served many: its table never forgets a name.
func (s *session) release() {
	const maxSize = 1 << 20
	if s.size <= maxSize {
		sessions.Put(s)
	}
}

func newSession() *session {
	s := new(session)
	s.prelude = sync.OnceValue(func() *ir.File {
		text, err := fs.ReadFile(builtin{}, locate.DescriptorProto)
		if err != nil {
			panic(err) // it is embedded
		}
		return (&compiler{session: s}).lowerText(locate.DescriptorProto, withLimitsFeature(protofile.WithoutComments(string(text))), nil)
	})
	return s
}
