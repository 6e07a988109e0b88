# Run as a script. Hashes SEED and the files listed in INPUTS, which are relative to ROOT, and writes
# the definition of `crosswarp_build_id` to OUTPUT.
file(STRINGS ${INPUTS} inputs)
set(digests "${SEED}")
foreach(input IN LISTS inputs)
  file(SHA256 ${ROOT}/${input} digest)
  string(APPEND digests " ${input} ${digest}")
endforeach()
string(SHA256 id "${digests}")
file(WRITE ${OUTPUT}
  "#include \"core/build_id.hpp\"\n"
  "const char* crosswarp_build_id() { return \"${id}\"; }\n")
