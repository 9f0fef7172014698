/* The subcommands of `worldring`. `argv[0]` is the command's name. Each returns an exit status. */
#pragma once

enum { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

int command_new(int argc, char **argv);
int command_serve(int argc, char **argv);
int command_login(int argc, char **argv);
int command_admin(int argc, char **argv);
int command_client(int argc, char **argv);
int command_check(int argc, char **argv);
int command_inspect(int argc, char **argv);
int command_ticket(int argc, char **argv);
int command_backup(int argc, char **argv);
int command_restore(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_export(int argc, char **argv);
int command_import(int argc, char **argv);
int command_repair(int argc, char **argv);
int command_migrate(int argc, char **argv);
