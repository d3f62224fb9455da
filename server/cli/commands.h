// The subcommands of `wend`. Each takes its own name as `argv[0]` and returns the exit status.
#pragma once

int command_check(int argc, char **argv);
int command_demo(int argc, char **argv);
int command_key(int argc, char **argv);
int command_edit(int argc, char **argv);
int command_path(int argc, char **argv);
int command_replay(int argc, char **argv);
int command_serve(int argc, char **argv);
int command_token(int argc, char **argv);
