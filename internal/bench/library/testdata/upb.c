// The upb peer of the readers' benchmark: upb SCHEMA TYPE DOCUMENT NANOSECONDS
//
// It reads the JSON document into a fresh arena, over and over for that much CPU time.
// It prints a line with the mean time, and then the message in binary.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "upb/json/decode.h"
#include "upb/reflection/def.h"
#include "upb/reflection/descriptor_bootstrap.h"
#include "upb/wire/encode.h"

static void fail(const char* why) {
  fprintf(stderr, "upb: %s\n", why);
  exit(1);
}

static char* read_file(const char* name, size_t* size) {
  FILE* file = fopen(name, "rb");
  if (!file || fseek(file, 0, SEEK_END)) fail(name);
  *size = ftell(file);
  rewind(file);
  char* data = malloc(*size);
  if (fread(data, 1, *size, file) != *size) fail(name);
  fclose(file);
  return data;
}

static long long cpu_time(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static upb_DefPool* load(const char* name) {
  size_t size, count;
  char* data = read_file(name, &size);
  google_protobuf_FileDescriptorSet* set = google_protobuf_FileDescriptorSet_parse(data, size, upb_Arena_New());
  if (!set) fail("the schema is no descriptor set");
  const google_protobuf_FileDescriptorProto* const* files = google_protobuf_FileDescriptorSet_file(set, &count);
  upb_DefPool* pool = upb_DefPool_New();
  upb_Status status;
  upb_Status_Clear(&status);
  for (size_t i = 0; i < count; i++) {
    if (!upb_DefPool_AddFile(pool, files[i], &status)) fail(upb_Status_ErrorMessage(&status));
  }
  return pool;
}

static upb_Message* decode(const char* json, size_t size, const upb_MessageDef* type, const upb_DefPool* pool, upb_Arena* arena) {
  upb_Message* message = upb_Message_New(upb_MessageDef_MiniTable(type), arena);
  upb_Status status;
  upb_Status_Clear(&status);
  if (!upb_JsonDecode(json, size, message, type, pool, 0, arena, &status)) fail(upb_Status_ErrorMessage(&status));
  return message;
}

int main(int argc, char** argv) {
  if (argc != 5) fail("usage: upb SCHEMA TYPE DOCUMENT NANOSECONDS");
  upb_DefPool* pool = load(argv[1]);
  const upb_MessageDef* type = upb_DefPool_FindMessageByName(pool, argv[2]);
  if (!type) fail("the schema lacks the type");
  size_t size;
  char* json = read_file(argv[3], &size);

  // The batches grow, so that reading the clock costs next to nothing.
  long long turn = atoll(argv[4]), start = cpu_time(), spent, runs = 0;
  do {
    for (long long end = runs + 1 + runs / 4; runs < end; runs++) {
      upb_Arena* arena = upb_Arena_New();
      decode(json, size, type, pool, arena);
      upb_Arena_Free(arena);
    }
    spent = cpu_time() - start;
  } while (spent < turn);
  printf("%lldns\n", spent / runs);

  upb_Arena* arena = upb_Arena_New();
  char* encoded;
  if (upb_Encode(decode(json, size, type, pool, arena), upb_MessageDef_MiniTable(type), 0, arena, &encoded, &size)) fail("cannot encode");
  return fwrite(encoded, 1, size, stdout) != size;
}
