CFLAGS = -O1 -Wall -Wextra -Wconversion

sluice: $(patsubst %.c,%.o,$(wildcard gates/*.c))
	$(CC) -o $@ $^
