# The kernel is compiled to an image inside the library, and the driver is loaded at run time, so
# the programs need nothing of CUDA to start.
option(RSAUTL_CUDA "Build the cuda back end if nvcc is found" ON)
set(RSAUTL_CUDA_TARGETS "compute_75,sm_80,sm_90" CACHE STRING
    "nvcc's -code list: a driver compiles compute_75 for any GPU that is not listed")

set(cuda_folder ${CMAKE_CURRENT_LIST_DIR})
set(cuda_flags -fatbin -arch=compute_75 -code=${RSAUTL_CUDA_TARGETS} -I${PROJECT_SOURCE_DIR}/src)
set(RU_HAVE_CUDA OFF CACHE INTERNAL "")

if(RSAUTL_CUDA AND CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT CMAKE_CROSSCOMPILING)
  find_program(RSAUTL_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(RSAUTL_NVCC)
    get_filename_component(cuda_bin ${RSAUTL_NVCC} REALPATH)
    get_filename_component(cuda_bin ${cuda_bin} DIRECTORY)
    find_program(RSAUTL_BIN2C bin2c HINTS ${cuda_bin})
    find_path(RSAUTL_CUDA_INCLUDE cuda.h HINTS ${cuda_bin}/../include)
    # An nvcc that refuses this machine's compiler, or a target, must not stop the whole build.
    if(NOT RU_NVCC_WORKS_WITH STREQUAL "${RSAUTL_NVCC};${cuda_flags}")
      execute_process(COMMAND ${RSAUTL_NVCC} ${cuda_flags} -x cu /dev/null -o probe.fatbin
                      WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
                      RESULT_VARIABLE nvcc_status ERROR_VARIABLE nvcc_error)
      if(nvcc_status EQUAL 0)
        set(RU_NVCC_WORKS_WITH "${RSAUTL_NVCC};${cuda_flags}" CACHE INTERNAL "")
      else()
        unset(RU_NVCC_WORKS_WITH CACHE)
        message(WARNING "No cuda back end, because ${RSAUTL_NVCC} fails:\n${nvcc_error}")
      endif()
    endif()
    if(RU_NVCC_WORKS_WITH AND RSAUTL_BIN2C AND RSAUTL_CUDA_INCLUDE)
      set(RU_HAVE_CUDA ON CACHE INTERNAL "")
    endif()
  endif()
endif()

if(RU_HAVE_CUDA)
  if(RSAUTL_STRICT)
    list(APPEND cuda_flags -Werror=all-warnings -Xptxas=--warn-on-local-memory-usage)
  endif()
  add_custom_command(
    OUTPUT cuda_image.c
    COMMAND ${RSAUTL_NVCC} ${cuda_flags} ${cuda_folder}/kernel.cu -o kernel.fatbin
    COMMAND ${RSAUTL_BIN2C} --const --type longlong --padd 0 --name ru_cuda_image kernel.fatbin
            > cuda_image.c
    DEPENDS ${cuda_folder}/kernel.cu ${cuda_folder}/power.h ${cuda_folder}/montgomery.h
            ${cuda_folder}/warp.h ${cuda_folder}/job.h
    COMMENT "Compiling the CUDA kernel")
  target_sources(rsautl PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/cuda_image.c)
  set_source_files_properties(${cuda_folder}/device.c PROPERTIES COMPILE_OPTIONS
                              "-isystem;${RSAUTL_CUDA_INCLUDE}")
  set_source_files_properties(modexp/table.c PROPERTIES COMPILE_DEFINITIONS RU_HAVE_CUDA)
  target_link_libraries(rsautl PRIVATE ${CMAKE_DL_LIBS})
else()
  set_source_files_properties(${cuda_folder}/device.c ${cuda_folder}/backend.c
                              PROPERTIES HEADER_FILE_ONLY ON)
endif()
