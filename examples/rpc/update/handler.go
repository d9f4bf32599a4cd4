package main

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"

	"buf.build/go/protovalidate"
	"connectrpc.com/connect"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/inspect"
)

type users struct {
	log    *slog.Logger
	mu     sync.Mutex
	byName map[string]*dynamic.Message
}

// update is an Update method by AIP-134, with a read mask in a header by AIP-157.
func (s *users) update(_ context.Context, r *connect.Request[dynamic.Builder]) (*connect.Response[dynamic.Builder], error) {
	request, err := dynamic.Get[struct {
		User       *dynamic.Message
		UpdateMask struct{ Paths []string }
	}](r.Msg, ".")
	if err != nil || request.User == nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, errors.Join(errors.New("the request needs a user"), err))
	}
	name, _ := dynamic.Get[string](request.User, "name")
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.byName[name]
	if old == nil {
		return nil, connect.NewError(connect.CodeNotFound, errors.New("there is no such user"))
	}

	revision, _ := dynamic.Get[int64](old, "revision")
	next := old.ToBuilder().ApplyMask(request.User, request.UpdateMask.Paths).SetField("revision", revision+1)
	user, err := next.Build()
	if err == nil {
		err = protovalidate.Validate(next)
	}
	if err != nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	answer, err := user.Project(strings.FieldsFunc(r.Header().Get("X-Goog-FieldMask"), func(c rune) bool { return c == ',' }))
	if err != nil {
		return nil, connect.NewError(connect.CodeInvalidArgument, err)
	}
	s.byName[name] = user

	// These cannot fail: the messages are of one type, the revision differs, and the paths are the type's own.
	changed, _ := inspect.ChangedMask(old, user)
	before, _ := old.Project(changed)
	after, _ := user.Project(changed)
	s.log.Info("updated", "user", name, "fields", changed, "before", before, "after", after)
	return connect.NewResponse(answer.ToBuilder().ClearField("..option(debug_redact)")), nil
}
