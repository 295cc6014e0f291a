# The kernel's own test needs no CUDA. These need its headers, and the last one a device.
if(RU_HAVE_CUDA)
  set(mock_folder ${CMAKE_CURRENT_BINARY_DIR}/mock-cuda)
  add_library(cuda_mock SHARED cuda/mock_driver.c)
  target_include_directories(cuda_mock SYSTEM PRIVATE ${RSAUTL_CUDA_INCLUDE})
  target_link_libraries(cuda_mock PRIVATE test_support)
  set_target_properties(cuda_mock PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                             LIBRARY_OUTPUT_DIRECTORY ${mock_folder})

  add_executable(cuda_backend_test cuda/backend_test.c)
  target_link_libraries(cuda_backend_test PRIVATE test_support)
  rsautl_add_test(cuda/mock cuda/backend_test.c
                  env LD_LIBRARY_PATH=${mock_folder} $<TARGET_FILE:cuda_backend_test>)
  rsautl_add_test(cuda/device cuda/backend_test.c cuda_backend_test may-skip)
endif()
