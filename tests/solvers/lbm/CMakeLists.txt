# Small flows take many steps, which are slow on more ranks than cores.
cartwright_mpi_test(flow_test RANKS 1 SOURCES flow_fields_test.cpp flow_goal_test.cpp flow_test.cpp
                    LIBRARIES Cartwright::lbm)
cartwright_mpi_run(flow_test flow_test RANKS 3 8
                   FILTER FlowFields.*:FlowFormulas.*:FlowGoal.*Checkpoint*:FlowInlet.*)
target_compile_options(flow_test PRIVATE -O0)
