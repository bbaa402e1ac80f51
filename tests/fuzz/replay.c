/* Runs a harness on the files named, with any compiler and no libFuzzer. Writes TAP. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz.h"

int main(int argc, char **argv)
{
    EXPECT(argc > 1);
    for (int i = 1; i < argc; i++) {
        hg_str input;
        hg_error err;
        fprintf(stderr, "# %s\n", argv[i]);
        EXPECT(hg_file_map(argv[i], &input, &err) == 0);
        LLVMFuzzerTestOneInput((const uint8_t *)input.data, input.size);
        hg_file_unmap(input);
    }
    printf("1..1\nok 1 %d inputs\n", argc - 1);
    return 0;
}
