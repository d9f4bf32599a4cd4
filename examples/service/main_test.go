package main

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestPicksUpAnEditedSchema(t *testing.T) {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("protos")))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error, 1)
	go func() { done <- serve(ctx, listener, dir, 10*time.Millisecond) }()
	defer func() { stop(); check(t, <-done) }()

	// await posts until the answer is the one wanted.
	await := func(typ, body string, wantStatus int, wantText string) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
			response, err := http.Post("http://"+listener.Addr().String()+"/"+typ, "application/protobuf", strings.NewReader(body))
			check(t, err)
			text, err := io.ReadAll(response.Body)
			check(t, err)
			check(t, response.Body.Close())
			if response.StatusCode == wantStatus && strings.Contains(string(text), wantText) {
				return
			}
			if time.Now().After(deadline) {
				t.Fatalf("got %d %s, want %d %s", response.StatusCode, text, wantStatus, wantText)
			}
		}
	}
	const label, mass = "\x0a\x05pears", "\x10\x0c"
	await("Crate", label, http.StatusOK, `{"label":"pears"}`)
	await("Crate", label+mass, http.StatusUnprocessableEntity, "unknown")
	await("Crate", label[:4], http.StatusBadRequest, "needs 5 bytes")
	await("Crate", strings.Repeat("x", maxBody+1), http.StatusRequestEntityTooLarge, "too large")
	await("Crat", label, http.StatusNotFound, "Crate")

	check(t, os.WriteFile(filepath.Join(dir, "crate.proto"),
		[]byte(`syntax = "proto3"; package yard; message Crate { string label = 1; int32 mass = 2; }`), 0o666))
	await("Crate", label+mass, http.StatusOK, `{"label":"pears","mass":12}`)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
