// This file is compiled with the manual's samples, and gives them the servers
// that a reader would have, on loopback.
package main

import (
	"log"
	"net"
	"os"

	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
)

var (
	conn        = dialHealthServer()
	registryURL = startSchemaRegistry()
)

func dialHealthServer() *grpc.ClientConn {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	reflection.Register(server)
	go server.Serve(listener)
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	return conn
}

// startSchemaRegistry serves member.proto under the id 7.
func startSchemaRegistry() string {
	source, err := os.ReadFile("examples/rpc/member.proto")
	if err != nil {
		log.Fatal(err)
	}
	server := srfake.New()
	server.SeedSchema("members-value", 1, 7, sr.Schema{Type: sr.TypeProtobuf, Schema: string(source)})
	return server.URL()
}
