# This test stands between the private operation and its exponentiations.
target_link_options(rsa_private_test PRIVATE LINKER:--wrap=ru_mod_pow)
