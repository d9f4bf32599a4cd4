// Serves yard.proto by reflection, as a Node program does, and prints its port.
const grpc = require('@grpc/grpc-js');
const loader = require('@grpc/proto-loader');
const { ReflectionService } = require('@grpc/reflection');

const definition = loader.loadSync(['yard.proto', 'cargo.proto'], { includeDirs: [__dirname] });
const server = new grpc.Server();
new ReflectionService(definition).addToServer(server);
server.bindAsync('127.0.0.1:0', grpc.ServerCredentials.createInsecure(), (err, port) => {
  if (err) throw err;
  console.log(port);
});
