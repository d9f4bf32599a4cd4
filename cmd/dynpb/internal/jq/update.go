package jq

import (
	"github.com/dynpb/dynpb/cmd/dynpb/internal/feed"
	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/errs"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Updater gives a match to a program, and makes a new value of the result. It is safe for concurrent use.
type Updater struct {
	converter *Converter
	reader    *feed.Reader
	types     *dynamic.Resolver
}

// Updater returns one for the values of a load.
func (p *Program) Updater(r *feed.Reader, types *dynamic.Resolver, style Style) *Updater {
	c := p.Converter(style)
	c.named = p.namedFields((*reach).passes)
	return &Updater{converter: c, reader: r, types: types}
}

// Update serves dynamic.Builder.Update.
func (u *Updater) Update(match dynamic.Match) (any, error) {
	value, err := u.update(match.Value)
	return value, HideSecrets(err, func() bool { return feed.HoldsSecret(match.Value) })
}

func (u *Updater) update(old dynamic.Value) (any, error) {
	if hasOnlyUnknown(old) {
		return nil, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrUnknownField, "no schema describes this message, so jq cannot be given it. Name one of its fields in the path")}
	}
	// A replacement in what is taken for text would miss in its base64, and say nothing.
	if old.Kind() == protoreflect.BytesKind && !old.IsWhole() && u.reader.IsBase64(old) {
		return nil, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrAmbiguous,
			"jq could be given these bytes as base64 or as text. End the path with .as(base64) or .as(string)").Lifted("Hex")}
	}
	p := &patcher{Updater: u, conversion: conversion{Converter: u.converter}}
	given, result, found, err := p.run(old)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return dynamic.Remove, nil
	case !p.hidesData:
		return p.patch(old, given, result)
	}
	p.origins = map[string]*origin{}
	given, marked, found, err := p.run(old)
	if err != nil || !found || !same(unmarked(marked), result) {
		return nil, errUntraceable()
	}
	value, err := p.patch(old, given, marked)
	if err == nil && p.madeAnew && p.dropsData() {
		return nil, errUntraceable() // the new message may be meant to be the dropped one
	}
	return value, err
}

// run returns the program's input for old, and its result if there is one.
func (p *patcher) run(old dynamic.Value) (given, result any, found bool, _ error) {
	given, err := p.input(old)
	if err != nil {
		return nil, nil, false, err
	}
	for value, err := range p.program.Run(given) {
		switch {
		case err != nil:
			return nil, nil, false, err
		case found:
			return nil, nil, false, &dynamic.Error{Offset: -1, Err: errs.New(errs.ErrAmbiguous, "jq gives several results for one place. For a list, put the expression in [ ]")}
		}
		result, found = value, true
	}
	return given, result, found, nil
}

// hasOnlyUnknown reports whether v is a message that is not empty, although its type has no fields.
func hasOnlyUnknown(v dynamic.Value) bool {
	if field := v.Descriptor(); field != nil && field.Message() != nil && field.Message().Fields().Len() > 0 {
		return false // as most are, and this takes no allocation
	}
	m := v.Message()
	return m != nil && m.Type().Descriptor().Fields().Len() == 0 && m.Size() > 0
}
